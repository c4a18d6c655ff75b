/** A file's name may hold anything, even a line break or a terminal's commands. */
export const printable = (text: string) => text.replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, '\ufffd')
