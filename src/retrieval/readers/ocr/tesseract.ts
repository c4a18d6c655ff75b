import { copyFile, mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import type { Block, OutputFormats, Page, Worker } from 'tesseract.js'
import { fromDataUrl } from './decode-png.ts'
import { eraseRules } from './erase-rules.ts'
import { checkFigures } from './figures.ts'
import { type GrayImage, toPgm, turned } from './gray-image.ts'
import { correctKoreanWords, type ReadKorean } from './korean-words.ts'
import { columnsTop } from './ocr-columns.ts'
import { OCR_MISSING } from './ocr-options.ts'
import { findOcrData, OCR_LANGUAGES } from './ocr-packages.ts'

export interface OcrEngine {
  /** `undefined` if the image has marks that cannot be read as text. */
  recognize(image: Buffer): Promise<Page | undefined>
  close(): Promise<unknown>
}

/** Tesseract's confidence runs from 0 to 100. Text that is sideways, or in another script, gets about 30. */
const MIN_CONFIDENCE = 55
const LATIN_LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ'

export async function startOcr(): Promise<OcrEngine> {
  const files = findOcrData()
  if (!files) throw new Error(`${OCR_MISSING}.`)
  const tesseract = (await import('tesseract.js')).default
  const { PSM } = tesseract
  const worker = await startWorker(tesseract, files)
  const recognize = async (
    image: Buffer,
    options: object,
    output: Partial<OutputFormats> = { text: true, blocks: true },
  ) => (await worker.recognize(image, options, output)).data
  const readKorean: ReadKorean = (image) =>
    recognize(toPgm(image), { tessedit_pageseg_mode: PSM.SINGLE_LINE, tessedit_char_blacklist: LATIN_LETTERS })

  /** Straightens an image and finds its blocks of text, without reading them. */
  async function analyze(image: Buffer) {
    const output = { text: false, layoutBlocks: true, imageGrey: true }
    const layout: Page & { layoutBlocks?: Block[] } = await recognize(
      image,
      { rotateAuto: true, tessedit_pageseg_mode: PSM.AUTO },
      output,
    )
    return { image: eraseRules(fromDataUrl(layout.imageGrey ?? '')), blocks: layout.layoutBlocks ?? [] }
  }

  async function readPage({ image, blocks }: { image: GrayImage; blocks: Block[] }): Promise<Page> {
    // Tesseract's search for columns loses lines of a page that has only one, and cuts tables apart.
    const mode = columnsTop(blocks) === undefined ? PSM.SINGLE_BLOCK : PSM.AUTO
    const page = await recognize(toPgm(image), { tessedit_pageseg_mode: mode })
    checkFigures(page, image)
    if (page.confidence >= MIN_CONFIDENCE) await correctKoreanWords(page, image, readKorean)
    return page
  }

  return {
    async recognize(original) {
      const upright = await analyze(original)
      const page = await readPage(upright)
      if (page.confidence >= MIN_CONFIDENCE || page.text.trim() === '') return page
      let { image } = upright
      // A picture with no blocks of text is not worth turning.
      for (let turns = 1; turns < 4 && upright.blocks.some(({ paragraphs }) => paragraphs.length > 0); turns++) {
        image = turned(image)
        const other = await readPage(await analyze(toPgm(image)))
        if (other.confidence >= MIN_CONFIDENCE) return other
      }
      return undefined
    },
    close: () => worker.terminate(),
  }
}

async function startWorker({ createWorker, OEM }: typeof import('tesseract.js'), files: string[]): Promise<Worker> {
  // Tesseract.js takes all languages from one folder, and downloads them if it is given none.
  const langPath = await mkdtemp(join(tmpdir(), 'doornote-ocr-'))
  try {
    await Promise.all(files.map((file) => copyFile(file, join(langPath, basename(file)))))
    const worker = await new Promise<Worker>((resolve, reject) => {
      // Only the handler hears of a failure to start. Later failures also reject their own calls.
      const options = { langPath, cacheMethod: 'none', errorHandler: reject }
      createWorker(OCR_LANGUAGES, OEM.LSTM_ONLY, options).then(resolve, reject)
    })
    await worker.setParameters({
      // Without it, every Korean syllable becomes a word.
      preserve_interword_spaces: '1',
      debug_file: '/dev/null',
    })
    return worker
  } finally {
    await rm(langPath, { recursive: true, force: true })
  }
}
