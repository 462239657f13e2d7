// The published types of http-link-header would bring Node's globals into the page and the worker.
declare module 'http-link-header' {
  const LinkHeader: { parse(header: string): { rel(relation: string): { uri: string; pri?: string }[] } };
  export default LinkHeader;
}

// These entry points leave out css-tree's grammar data, and have no types of their own.
declare module 'css-tree/tokenizer' {
  export { tokenize, tokenTypes } from 'css-tree';
}
declare module 'css-tree/utils' {
  export { string } from 'css-tree';
}

declare module 'mpd-parser' {
  export interface Attributes {
    type: string;
    baseUrl: string;
    sourceDuration: number;
    periodStart: number | null;
    periodDuration?: number;
    id?: string;
    mimeType?: string;
    contentType?: string;
    codecs?: string;
    bandwidth?: number;
    width?: number;
    height?: number;
    lang?: string;
    label?: string;
    role?: { value?: string };
  }
  export interface Addressing {
    timescale?: number;
    duration?: number;
    startNumber?: number;
    endNumber?: string | number;
    presentationTimeOffset?: number;
    indexRange?: string;
    initialization?: { sourceURL?: string; range?: string };
    segmentUrls?: unknown[];
  }
  export interface Representation {
    attributes: Attributes;
    segmentInfo: {
      template?: Addressing;
      list?: Addressing;
      base?: Addressing;
      segmentTimeline?: { t?: number; d: number; r?: number }[];
    };
  }
  export interface Place {
    uri: string;
    resolvedUri: string;
    byterange?: { offset: number; length: number };
  }
  export interface Listed extends Place {
    duration: number;
    map: Place;
  }
  export interface XmlElement {
    parentNode: XmlElement & { removeChild(child: XmlElement): void };
    getAttribute(name: string): string | null;
    getElementsByTagName(name: string): ArrayLike<XmlElement>;
  }
  export function stringToMpdXml(text: string): XmlElement;
  export function inheritAttributes(
    mpd: XmlElement,
    options: { manifestUri: string },
  ): { representationInfo: Representation[] };
  export function toPlaylists(representations: Representation[]): { segments?: Listed[]; sidx?: Listed }[];
}
