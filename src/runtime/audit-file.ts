import { closeSync, constants, fchmodSync, fstatSync, openSync } from 'node:fs'
import { DoornoteError, messageOf } from '../core/error.ts'
import { createLogWriter } from './log-writer.ts'

const OWNER_ONLY = 0o600
/** Non-blocking, so that a pipe which nothing reads holds up no request. */
const FLAGS = constants.O_WRONLY | constants.O_APPEND | constants.O_CREAT | (constants.O_NONBLOCK ?? 0)

export type AuditFile = ReturnType<typeof createAuditFile>

/** A file of JSON lines. A line that cannot be written is dropped and counted, and `onFirstDrop` is told why. */
export function createAuditFile(onFirstDrop: (reason: string) => void) {
  let current: { fd: number; writer: ReturnType<typeof createLogWriter> } | undefined
  let droppedEarlier = 0

  function close(): void {
    if (!current) return
    current.writer.close()
    droppedEarlier += current.writer.dropped
    closeSync(current.fd)
    current = undefined
  }

  return {
    /** Leaves the file that is open for `path`, or for none. If `path` cannot be opened, nothing changes. */
    open(path: string | undefined): void {
      const fd = path === undefined ? undefined : openForOwner(path)
      close()
      if (fd !== undefined) current = { fd, writer: createLogWriter(fd, onFirstDrop) }
    },
    write(entry: object): void {
      current?.writer.write(`${JSON.stringify(entry)}\n`)
      // At once, so that a crash loses no line.
      current?.writer.flush()
    },
    get dropped() {
      return droppedEarlier + (current?.writer.dropped ?? 0)
    },
    close,
  }
}

function openForOwner(path: string): number {
  let fd: number | undefined
  try {
    fd = openSync(path, FLAGS, OWNER_ONLY)
    if (fstatSync(fd).isFile()) fchmodSync(fd, OWNER_ONLY)
    return fd
  } catch (error) {
    if (fd !== undefined) closeSync(fd)
    const message = `audit.file cannot be opened (${messageOf(error)}). Name a file of this user's, in a folder that exists.`
    throw new DoornoteError('invalid_config', message)
  }
}
