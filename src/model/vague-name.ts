/** The end of a link such as `/latest` or `/get.php`, which says less than the server's reply will. */
export function isVagueName(name: string): boolean {
  return !/\.(?!php$|aspx?$|jsp$|cgi$|do$|\d\d?$)\w+$/i.test(name);
}
