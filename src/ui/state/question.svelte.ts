export interface Question {
  title: string;
  text: string;
  /** The label of the button that agrees. */
  yes: string;
}

/** The one question that the page is asking, which `QuestionDialog` shows. */
class Questions {
  current = $state.raw<Question & { answer(agreed: boolean): void }>();

  async ask(question: Question): Promise<boolean> {
    this.current?.answer(false);
    return new Promise((resolve) => {
      const answer = (agreed: boolean): void => {
        if (this.current?.answer === answer) this.current = undefined;
        resolve(agreed);
      };
      this.current = { ...question, answer };
    });
  }
}

export const question = new Questions();
