/** How to read a file source: the format and its options. */
export type FileSource = { format: "text" };

/** The part of a file source that one partition reads. */
export type FileSplit = { files: { path: string; start: number; end: number }[] };

/** Where and how the tasks of a save write their parts. */
export type FileSink = { format: "text" };
