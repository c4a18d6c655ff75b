import type { FetchOptions } from '../../tools/fetch-content.ts'
import { bind } from '../library/bind.ts'
import { note, print, printJson, sanitize, styled } from './output.ts'
import { type ConfigFlags, readSettings, withCore } from './session.ts'

type Flags = ConfigFlags & Omit<FetchOptions, 'signal'> & { json?: boolean }

export async function fetchCommand(url: string, { config, json, ...options }: Flags): Promise<void> {
  const page = await withCore(await readSettings({ config }), (core) => bind(core).fetch(url, options))
  if (json) return printJson(page)
  // A pipe gets the page alone, so that `> page.md` and `| jq` work.
  if (process.stdout.isTTY) print(styled('bold', page.title), styled('cyan', page.url), '')
  print(sanitize(page.content).trimEnd())
  if (page.notice) note(page.notice.replace('start_index', '--start-index'))
}
