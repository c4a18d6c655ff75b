export const withoutFragment = (url: string) => url.replace(/#.*/s, '')
