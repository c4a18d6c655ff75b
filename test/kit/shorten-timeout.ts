import { Socket } from 'node:net'
import { onTestFinished, vi } from 'vitest'

/** For one test, makes each timer or socket timeout of exactly `ms` fire almost at once. */
export function shortenTimeout(ms) {
  const soon = (delay) => (delay === ms ? 50 : delay)
  const [timer, socketTimer] = [globalThis.setTimeout, Socket.prototype.setTimeout]
  const spies = [
    vi.spyOn(globalThis, 'setTimeout').mockImplementation((run, delay, ...args) => timer(run, soon(delay), ...args)),
    vi.spyOn(Socket.prototype, 'setTimeout').mockImplementation(function (delay, run) {
      return socketTimer.call(this, soon(delay), run)
    }),
  ]
  onTestFinished(() => {
    for (const spy of spies) spy.mockRestore()
  })
}
