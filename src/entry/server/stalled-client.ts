import type { ServerResponse } from 'node:http'

/** A client that reads nothing for this long is cut off, which frees its upstream and its reply. */
export const STALLED_CLIENT_MS = 120_000
export const STALL_CHECK_MS = 2000
/** The first check can come up to two periods after the last read, and each comes a little late. */
const MAX_IDLE_CHECKS = STALLED_CLIENT_MS / STALL_CHECK_MS - 2

/**
 * Watches one reply, whoever writes it. Node skips a socket's timeout if a write has advanced since the last one, so a
 * single timeout can take twice its length. Short ones in an unbroken row measure the stall closely.
 */
export function cutOffWhenStalled(response: ServerResponse, context: { wasCutOff: boolean }): void {
  let idleChecks = 0
  let checkedAt = 0
  let sent = 0
  response.setTimeout(STALL_CHECK_MS, () => {
    const { socket } = response
    if (!socket) return
    const now = performance.now()
    const sentNow = socket.bytesWritten - socket.writableLength
    const isUnbroken = now - checkedAt < 2 * STALL_CHECK_MS - 100 && sentNow === sent
    idleChecks = socket.writableLength === 0 ? 0 : isUnbroken ? idleChecks + 1 : 1
    ;[checkedAt, sent] = [now, sentNow]
    context.wasCutOff = idleChecks >= MAX_IDLE_CHECKS
    // After a plain close, the kernel would go on holding the unsent bytes.
    if (context.wasCutOff) socket.resetAndDestroy()
    else socket.setTimeout(STALL_CHECK_MS)
  })
}
