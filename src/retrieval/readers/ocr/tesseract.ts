import { copyFile, mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import type { Block, Page, Worker } from 'tesseract.js'
import { DoornoteError } from '../../../core/error.ts'
import { findOcrData, OCR_INSTALL_HINT, OCR_LANGUAGES } from './ocr-packages.ts'

export interface OcrEngine {
  /** `undefined` if the image has marks that cannot be read as text. */
  recognize(image: Buffer): Promise<Page | undefined>
  close(): Promise<unknown>
}

/** Tesseract's confidence runs from 0 to 100. Text that is sideways, or in another script, gets about 30. */
const MIN_CONFIDENCE = 55
/** With fewer characters it is a picture, and not worth turning. */
const MIN_LENGTH_TO_TURN = 100
const TURNS = [Math.PI / 2, -Math.PI / 2, Math.PI]

export async function startOcr(): Promise<OcrEngine> {
  const files = findOcrData()
  if (!files) throw new DoornoteError('page_unreadable', `OCR is on, but its packages are missing. ${OCR_INSTALL_HINT}`)
  const tesseract = (await import('tesseract.js')).default
  const { PSM } = tesseract
  const worker = await startWorker(tesseract, files)
  const output = { text: true, blocks: true }
  return {
    async recognize(image) {
      // Tesseract's search for columns loses lines of a page that has only one, most of all in Korean.
      const layout = await worker.recognize(image, optionsFor(PSM.AUTO), { text: false, layoutBlocks: true })
      const mode = hasColumns(layout.data) ? PSM.AUTO : PSM.SINGLE_COLUMN
      const { data } = await worker.recognize(image, { ...optionsFor(mode), rotateAuto: true }, output)
      if (data.confidence >= MIN_CONFIDENCE || data.text.trim() === '') return data
      for (const rotateRadians of data.text.length < MIN_LENGTH_TO_TURN ? [] : TURNS) {
        const turned = await worker.recognize(image, { ...optionsFor(PSM.AUTO), rotateRadians }, output)
        if (turned.data.confidence >= MIN_CONFIDENCE) return turned.data
      }
      return undefined
    },
    close: () => worker.terminate(),
  }
}

const optionsFor = (mode: string) => ({ rotateAuto: false, tessedit_pageseg_mode: mode })

/** Whether two blocks of many long lines stand side by side. */
function hasColumns(page: Page): boolean {
  const { layoutBlocks } = page as { layoutBlocks?: Block[] }
  const boxes = (layoutBlocks ?? []).flatMap(({ bbox, paragraphs }) => {
    const lines = paragraphs.flatMap((paragraph) => paragraph.lines)
    const long = lines.filter(({ bbox: line }) => line.x1 - line.x0 > 10 * (line.y1 - line.y0))
    return long.length >= 4 ? bbox : []
  })
  return boxes.some((a) => boxes.some((b) => a.x1 <= b.x0 && a.y0 < b.y1 && b.y0 < a.y1))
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
