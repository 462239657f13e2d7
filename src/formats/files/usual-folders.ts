/** The folder for each kind of file that `knownKindOf` tells. */
export const USUAL_FOLDERS: Partial<Record<string, string>> = {
  video: 'Videos',
  audio: 'Audio',
  documents: 'Documents',
  images: 'Images',
  archives: 'Archives',
  data: 'Programs and data',
};
