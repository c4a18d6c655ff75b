import { MAX_OUTPUT_CHARACTERS } from './limits.ts'

/**
 * Runs inside QuickJS before the model's code: it sets up the globals, and returns what the host calls. Text is passed
 * to and from the host as JSON, because a bare string would end at its first NUL.
 */
export const PRELUDE = `(emit) => {
  const { parse, stringify } = JSON
  const send = (kind, text) => emit(stringify([kind, text.slice(0, ${MAX_OUTPUT_CHARACTERS + 1})]))

  const plain = (_key, value) => {
    if (value instanceof Map || value instanceof Set) return [...value]
    const lostInJson = typeof value === 'bigint' || value instanceof RegExp || value instanceof Error
    return lostInJson ? String(value) : value
  }
  const show = (value) => {
    if (typeof value !== 'object' || value === null || value instanceof RegExp || value instanceof Error) {
      return String(value)
    }
    try {
      return stringify(value, plain)
    } catch (error) {
      if (error instanceof TypeError) return '[an object that contains itself]'
      throw error
    }
  }

  let printed = false
  const print = (...values) => {
    printed = true
    send('line', values.map(show).join(' '))
  }
  const sources = []
  const console = { log: print, info: print, warn: print, error: print, debug: print, dir: print, table: print }
  Object.assign(globalThis, { sources, print, console })

  const fail = (error) => send('fault', error instanceof Error ? error + '\\n' + error.stack : 'Uncaught ' + show(error))
  return {
    addSource: (json) => void sources.push(parse(json)),
    fail,
    async finish(completion) {
      try {
        const value = await (await completion).value
        if (!printed && value !== undefined) print(value)
        send('done', '')
      } catch (error) {
        fail(error)
      }
    },
  }
}`
