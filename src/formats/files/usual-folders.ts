const FOLDERS = {
  video: 'Videos',
  audio: 'Audio',
  documents: 'Documents',
  images: 'Images',
  archives: 'Archives',
  data: 'Programs and data',
} as const;

type UsualFolder = (typeof FOLDERS)[keyof typeof FOLDERS];

/** The folder for each kind of file that `knownKindOf` tells. The list's views have the same names. */
export const USUAL_FOLDERS: Partial<Record<string, UsualFolder>> = FOLDERS;
