import { readFileSync } from 'node:fs'
import { expect, onTestFinished, test, vi } from 'vitest'
import { runCli } from '../../../../test/kit/cli.ts'
import { startDocuments } from '../../../../test/kit/documents.ts'
import { article, refusal, sends, site, startFetcher } from '../../../../test/kit/fetching.ts'
import { pdfOf, SCANNED_PAGE, scanOf } from '../../../../test/kit/pdf.ts'
import { createCache } from '../../../runtime/store/cache.ts'
import { createMemoryStore } from '../../../runtime/store/memory-store.ts'
import { viewPage } from '../../../tools/page-view.ts'
import { read as readPdf } from '../read-pdf.ts'
import { read as readImage } from './read-image.ts'

vi.setConfig({ testTimeout: 240_000 })

const sample = (name) => readFileSync(new URL(`../../../../test/samples/${name}`, import.meta.url))
const partlyScanned = pdfOf(['The cover is real text.', await scanOf('Parking costs 40 dollars a month.')])

test('a cached PDF names its scanned page, and is read again once OCR is on, though not by a search', async () => {
  const url = `${(await site({ '/a.pdf': sends(partlyScanned, 'application/pdf') })).url}/a.pdf`
  const cache = createCache(createMemoryStore())
  const before = await startFetcher({ cache })(url)
  expect(viewPage(before, {}).notice).toBe('Not read: page 2 (scanned; set "ocr: true" in the config).')

  const fetch = startFetcher({ cache, ocr: true })
  expect(await fetch(url, { charged: false, maxAgeSeconds: 0 })).toMatchObject({
    unread: [expect.stringMatching(/page 2.*fetch this URL/)],
  })
  const page = await fetch(url)
  expect(page).toMatchObject({
    ocr: true,
    content: 'The cover is real text.\n\n[OCR]\n\nParking costs 40 dollars a month.',
  })
  expect(viewPage(page, {}).notice).toMatch(/^Scanned pages were read by OCR/)
  expect(await fetch(url)).toMatchObject({ ocr: true, cached: true })
})

test('index names the setting, and with it reads the same files again under a progress bar', async () => {
  const files = { 'd/a.pdf': partlyScanned, 'd/b.png': sample('scan.png'), 'ocr.yaml': 'ocr: true' }
  const { folder, dataDir, search } = startDocuments(files)
  const index = (...flags) =>
    runCli(['index', 'd', '--collection', 'hr', ...flags], { cwd: folder, env: { DOORNOTE_DATA_DIR: dataDir } })
  expect((await index()).stderr).toMatch(/(ocr: true.*){2}/s)

  const { stdout, stderr } = await index('--config', 'ocr.yaml')
  expect(stdout).toContain('1 added, 1 updated')
  expect(stderr).toMatch(/OCR \[-+\] page 1 of 1: d\/a\.pdf/)
  expect(await search('parking')).toMatchObject([
    { title: 'd/a.pdf, page 2', context: 'Read by OCR, so numbers may be wrong' },
  ])
  expect(await search('출장비')).toMatchObject([{ snippet: expect.stringMatching(/급여와 함께.*250 crowns/s) }])
  expect((await index('--config', 'ocr.yaml')).stdout).toContain('2 unchanged')
})

test('the time limit of a fetch does not end OCR that is under way', async () => {
  const url = (await site({ '/': article('Any page.') })).url
  const slowOcr = () => ({
    async load(_url, _signal, { ocr }) {
      ocr.onProgress({ done: 0, total: 1 })
      await vi.advanceTimersByTimeAsync(100_000)
      return { type: 'content', content: { kind: 'pdf', title: '', content: 'Read at last.' } }
    },
  })
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
  onTestFinished(() => vi.useRealTimers())
  expect(await startFetcher({ ocr: true, sources: [slowOcr] })(url)).toMatchObject({ content: 'Read at last.' })
})

test('every page of a TIFF file is read', async () => {
  const { sections } = await readImage(sample('scan.tiff'), { ocr: { maxPages: 2 } })
  expect(sections.map(({ text }) => text)).toEqual([
    'The first page names the vessel.',
    'The second page gives its length.',
  ])
})

test('a scan that lies on its side is read whole', async () => {
  const text = 'The harbour board met on Monday and agreed to dredge the northern channel.'
  const { sections } = await readPdf(pdfOf([await scanOf(text, { sideways: true })]), { ocr: { maxPages: 1 } })
  expect(sections[0].text).toBe(text)
})

test('pages past the limit of OCR are named', async () => {
  const pdf = pdfOf([await scanOf('Only this page is read.'), SCANNED_PAGE, SCANNED_PAGE])
  expect((await readPdf(pdf, { ocr: { maxPages: 1 } })).unread).toEqual([
    expect.stringMatching(/^pages 2-3 .*limit of OCR/),
  ])
})

test('an image with too many pixels is refused before it is unpacked', async () => {
  const huge = sample('scan.png')
  for (const at of [16, 20]) huge.writeUInt32BE(50_000, at)
  await expect(readImage(huge, { ocr: { maxPages: 1 } })).rejects.toMatchObject(refusal('page_too_large', /pixels/))
})
