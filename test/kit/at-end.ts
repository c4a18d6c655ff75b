import { onTestFinished } from 'vitest'

const pending = []

/** Runs `close` when the test ends or, in a script that borrows the kit, at `endAll()`. */
export function atEnd(close) {
  if (process.env.VITEST) onTestFinished(close)
  else pending.push(close)
}

export async function endAll() {
  while (pending.length > 0) await pending.pop()()
}
