import { expect, test } from 'vitest'
import { startDocuments } from '../../test/kit/documents.ts'
import { startGateway } from '../../test/kit/gateway.ts'
import { button, eventually, textOf, usePanel } from '../../test/kit/panel.ts'

const open = usePanel()

test('Documents lists the files, when each was read and why one was not, and opens one', async () => {
  const notes = Array.from({ length: 51 }, (_, n) => [`notes/${n + 10}.md`, `Note ${n + 10} is about leave.`])
  const documents = startDocuments({ ...Object.fromEntries(notes), 'notes/broken.pdf': '%PDF-1.4 broken' })
  const { url, send } = await startGateway({ dataDir: documents.dataDir })
  const page = await open(url, { view: 'documents' })
  await textOf(page.locator('.documents')).toContain('This key has no collection')
  await documents.index('notes')
  await button(page, 'Refresh').click()
  await page.getByRole('checkbox', { name: 'hr' }).waitFor()
  const rows = page.locator('.documents tbody tr')
  await textOf(rows.first()).toMatch(/10\.md\s+Read\s+\w+ \d+, \d{4}/)
  await button(page, 'Next').click()
  await eventually(() => rows.count()).toBe(2)

  await button(page, 'notes/60.md').click()
  await textOf(page.locator('.page')).toContain('Note 60 is about leave.')
  await page.goBack()
  await page.locator('.documents select').selectOption('unread')
  await eventually(() => rows.allInnerTexts()).toEqual([expect.stringMatching(/broken\.pdf\s+Unread\s+.*PDF/)])

  await send('/v1/search', { query: 'leave', collections: ['hr'] })
  await page.getByRole('link', { name: 'Status' }).click()
  await textOf(page.locator('.tiles')).toMatch(/Searches\s+0\s+Document searches\s+1/)
})
