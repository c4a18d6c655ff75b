/** Compiles an entry of `privacy.patterns`. Only these escapes need Unicode mode, which refuses harmless ones such as `\-`. */
export const operatorPattern = (source: string) => new RegExp(source, /\\[pPu]\{/.test(source) ? 'gu' : 'g')
