import { setTimeout as sleep } from 'node:timers/promises'
import type { CDPSession } from 'playwright-core'
import { DoornoteError } from '../../../core/error.ts'
import { MAX_PAGE_BYTES } from '../sources/http.ts'
import type { SourceOutcome } from '../sources/page-source.ts'
import { MAX_PROCESS_MB } from './limits.ts'
import { PROGRESS, snapshotScript } from './page-scripts.ts'

const POLL_MS = 40
/** With no request or timer pending, a page whose text has not changed for this long is done. */
const QUIET_MS = 200
/** A page that polls always has something pending, so it is done when its text has not changed for this long. */
const BUSY_QUIET_MS = 3000

interface Settling {
  session: CDPSession
  traffic: { open: number; isCut: boolean }
  limitMs: number
  signal: AbortSignal
  read(html: string, cutBy: string | undefined): Promise<SourceOutcome>
}

/** Waits until the page has text and has stopped changing, and reads it. At the time limit it reads what is there. */
export async function readWhenSettled({ session, traffic, limitMs, signal, read }: Settling): Promise<SourceOutcome> {
  const startedAt = performance.now()
  let [length, changedAt, busyAt, readAt] = [0, startedAt, startedAt, startedAt]
  for (;;) {
    await sleep(POLL_MS, undefined, { signal })
    const progress = await progressOf(session)
    const now = performance.now()
    if (Math.abs(progress) !== length) [length, changedAt] = [Math.abs(progress), now]
    if (progress <= 0 || traffic.open > 0) busyAt = now
    const isQuiet = now - Math.max(changedAt, busyAt) >= QUIET_MS
    const isSettled = isQuiet || (now - changedAt >= BUSY_QUIET_MS && traffic.open === 0)
    const isLate = now - startedAt >= limitMs
    // A page that was still a shell is read again once it changes. Text in a shadow tree changes unseen.
    const isNew = readAt <= changedAt || now - readAt >= 5 * QUIET_MS
    if (!isLate && !(isSettled && isNew)) continue
    readAt = now
    const html = await snapshotOf(session)
    const outcome = await read(html, causeOfCut(html, traffic.isCut, isSettled, limitMs))
    if (outcome.type !== 'next' || isLate) return outcome
  }
}

function causeOfCut(html: string, isOverLimit: boolean, isSettled: boolean, limitMs: number): string | undefined {
  if (html.length >= MAX_PAGE_BYTES || isOverLimit) return 'the limit on what a page may load in the browser'
  return isSettled ? undefined : `it was still loading after ${Math.round(limitMs / 1000)} s`
}

async function progressOf(session: CDPSession): Promise<number> {
  // Both fail while the page reloads.
  const [progress, heap] = await Promise.all([
    session.send('Runtime.evaluate', { expression: PROGRESS }).catch(() => undefined),
    session.send('Runtime.getHeapUsage').catch(() => undefined),
  ])
  const bytes = heap ? heap.usedSize + (heap.embedderHeapUsedSize ?? 0) + (heap.backingStorageSize ?? 0) : 0
  if (bytes > MAX_PROCESS_MB * 1024 * 1024) {
    throw new DoornoteError('page_too_large', `The page needs over ${MAX_PROCESS_MB} MB of memory in the browser.`)
  }
  return Number(progress?.result.value) || 0
}

async function snapshotOf(session: CDPSession): Promise<string> {
  const { frameTree } = await session.send('Page.getFrameTree')
  const world = await session.send('Page.createIsolatedWorld', { frameId: frameTree.frame.id })
  const expression = snapshotScript(MAX_PAGE_BYTES)
  const { result } = await session.send('Runtime.evaluate', { expression, contextId: world.executionContextId })
  if (typeof result.value !== 'string') throw new Error('its document could not be copied')
  return result.value
}
