import { createRequire } from 'node:module'

export const OCR_LANGUAGES = ['kor', 'eng']
const PACKAGES = ['tesseract.js@7', ...OCR_LANGUAGES.map((language) => `@tesseract.js-data/${language}@1`)]

export const OCR_INSTALL_HINT = `Run npm install ${PACKAGES.join(' ')} where Doornote is installed (with -g if it is global).`

const { resolve } = createRequire(import.meta.url)

/** The files of the languages' data, or `undefined` if a package is missing: they are optional peers. */
export function findOcrData(): string[] | undefined {
  try {
    resolve('tesseract.js')
    return OCR_LANGUAGES.map((code) => resolve(`@tesseract.js-data/${code}/4.0.0_best_int/${code}.traineddata.gz`))
  } catch {
    return undefined
  }
}
