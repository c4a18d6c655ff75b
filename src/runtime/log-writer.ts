import { writeSync } from 'node:fs'
import { messageOf } from '../core/error.ts'
import { isObject } from '../core/json.ts'

/** Lines are gathered and written together, which saves a system call for each request. */
const FLUSH_AT_LENGTH = 8192
const FLUSH_AFTER_MS = 100
/** What may wait for a reader that is slow. */
export const MAX_WAITING_LOG_BYTES = 16 * 1024 * 1024
const NEWLINE = 0x0a

export interface LogWriter {
  write(line: string): void
  /** Lines that could not be written. */
  readonly dropped?: number
}

/**
 * Writes lines to a file, or to a pipe in non-blocking mode, and never waits for either. Lines that it cannot write are
 * dropped and counted. `onFirstDrop` is told why, once in each run of failures.
 */
export function createLogWriter(fd: number, onFirstDrop: (reason: string) => void) {
  const waiting: Buffer[] = []
  let waitingBytes = 0
  let gathered = ''
  let timer: NodeJS.Timeout | undefined
  let dropped = 0
  let failing = false
  let endsInMidLine = false
  let mustEndLine = false

  function drop(bytes: Buffer, reason: string): void {
    for (let at = bytes.indexOf(NEWLINE); at >= 0; at = bytes.indexOf(NEWLINE, at + 1)) dropped++
    if (!failing) onFirstDrop(reason)
    failing = true
  }

  function writeWaiting(): void {
    // The rest of a line was dropped, and the next line must not be joined to its start.
    if (mustEndLine && waiting.length > 0) mustEndLine = writeSync(fd, '\n') === 0
    for (let bytes = waiting[0]; bytes; bytes = waiting[0]) {
      const written = writeSync(fd, bytes)
      waitingBytes -= written
      endsInMidLine = bytes[written - 1] !== NEWLINE
      if (written < bytes.length) waiting[0] = bytes.subarray(written)
      else waiting.shift()
      failing &&= waiting.length > 0
    }
  }

  function flush(): void {
    clearTimeout(timer)
    timer = undefined
    const bytes = Buffer.from(gathered)
    gathered = ''
    if (waitingBytes + bytes.length > MAX_WAITING_LOG_BYTES) drop(bytes, 'nothing reads it')
    else if (bytes.length > 0) {
      waiting.push(bytes)
      waitingBytes += bytes.length
    }
    try {
      writeWaiting()
    } catch (error) {
      if (isObject(error) && error.code === 'EAGAIN') timer = setTimeout(flush, FLUSH_AFTER_MS).unref()
      else {
        for (const lost of waiting.splice(0)) drop(lost, messageOf(error))
        waitingBytes = 0
        mustEndLine = endsInMidLine
      }
    }
  }

  return {
    write(line: string): void {
      gathered += line
      if (gathered.length >= FLUSH_AT_LENGTH) flush()
      else timer ??= setTimeout(flush, FLUSH_AFTER_MS).unref()
    },
    flush,
    /** Drops what still cannot be written. The descriptor stays open. */
    close(): void {
      flush()
      clearTimeout(timer)
      for (const lost of waiting.splice(0)) drop(lost, 'nothing reads it')
    },
    get dropped() {
      return dropped
    },
    get isEmpty() {
      return waiting.length === 0 && gathered === ''
    },
  }
}
