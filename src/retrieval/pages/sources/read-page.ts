import { DoornoteError } from '../../../core/error.ts'
import { withoutFragment } from '../../../core/without-fragment.ts'
import type { OcrOptions } from '../../readers/ocr/ocr-options.ts'
import type { ReadTask } from '../../readers/read-file.worker.ts'
import type { ReaderPool } from '../../readers/reader-pool.ts'
import type { PageContent, SourceOutcome } from './page-source.ts'

const OBSTACLES = {
  challenge: 'shows a challenge page that checks for a human visitor',
  login: 'shows a login wall or paywall',
  consent: 'shows only a request to accept cookies',
}

type FetchedFile = ReadTask & { url: string }

export function blockedBy(obstacle: keyof typeof OBSTACLES, url: string): DoornoteError {
  return new DoornoteError('page_blocked', `${url} ${OBSTACLES[obstacle]}, which is not bypassed. Use another source.`)
}

/** The text of a file, whichever source got it. Throws if it is a wall. */
export async function readPage(
  readers: ReaderPool,
  file: FetchedFile,
  signal: AbortSignal,
  ocr?: OcrOptions,
): Promise<SourceOutcome> {
  const task = { ...file, url: withoutFragment(file.url), ocr: ocr && { maxPages: ocr.maxPages } }
  const read = await readers.read(task, signal, ocr?.onProgress)
  const { sections, obstacle, plainText, markdownUrl, title = '', ...metadata } = read
  if (obstacle === 'script_shell') return { type: 'next', markdownUrl }
  if (obstacle) throw blockedBy(obstacle, file.url)
  const content = sections.flatMap(({ text }) => text || []).join('\n\n')
  return { type: 'content', content: { cutBy: file.cutBy, kind: file.kind, title, content, ...metadata } }
}

/** `readPage` for a file that is of use only if it has text of its own. */
export async function readText(
  readers: ReaderPool,
  file: FetchedFile,
  signal: AbortSignal,
): Promise<PageContent | undefined> {
  const outcome = await readPage(readers, file, signal)
  return outcome.type === 'content' && !outcome.content.forward ? outcome.content : undefined
}
