// The part of Background Fetch that the worker uses, which TypeScript's own types lack.

interface BackgroundFetchRegistration {
  readonly id: string;
  readonly downloaded: number;
  readonly downloadTotal: number;
  matchAll(): Promise<{ request: Request; responseReady: Promise<Response> }[]>;
  abort(): Promise<boolean>;
}

interface BackgroundFetchEvent extends ExtendableEvent {
  readonly registration: BackgroundFetchRegistration;
}

interface ServiceWorkerRegistration {
  readonly backgroundFetch?: {
    getIds(): Promise<string[]>;
    get(id: string): Promise<BackgroundFetchRegistration | undefined>;
  };
}

interface ServiceWorkerGlobalScopeEventMap {
  backgroundfetchsuccess: BackgroundFetchEvent;
  backgroundfetchfail: BackgroundFetchEvent;
  backgroundfetchabort: BackgroundFetchEvent;
  backgroundfetchclick: BackgroundFetchEvent;
}
