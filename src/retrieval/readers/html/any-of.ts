/** One case-insensitive pattern that matches where any of these does. */
export const anyOf = (...patterns: string[]) => new RegExp(patterns.join('|'), 'i')
