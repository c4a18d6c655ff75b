export const MAX_RUN_MS = 3000
export const MAX_MEMORY_MB = 256
export const MAX_STACK_BYTES = 512 * 1024
export const MAX_OUTPUT_CHARACTERS = 20_000
export const MAX_CODE_CHARACTERS = 100_000
export const MAX_SOURCE_CHARACTERS = 20_000_000

export const tooSlow = (ms: number) =>
  `The code ran for more than ${ms / 1000} s and was stopped. Look for an endless loop.`
export const OUT_OF_MEMORY = `The code used more than ${MAX_MEMORY_MB} MB of memory and was stopped.`
export const TOO_DEEP = 'The code overflowed the stack. Look for endless recursion.'
export const TOO_MUCH_OUTPUT = `The output was cut at ${MAX_OUTPUT_CHARACTERS} characters. Print only what is needed.`
