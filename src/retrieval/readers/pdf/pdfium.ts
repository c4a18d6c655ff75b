import { readFile } from 'node:fs/promises'
import { createRequire } from 'node:module'
import { init, type Methods } from '@embedpdf/pdfium'
import type { Matrix } from './geometry.ts'

interface Memory {
  HEAPU8: Uint8Array
  HEAPU32: Uint32Array
  HEAPF32: Float32Array
  HEAPF64: Float64Array
  wasmExports: Methods & { malloc(size: number): number; free(address: number): void }
}

export type Pdfium = Awaited<ReturnType<typeof loadPdfium>>

/** PDFium's C API, and the means to read what its functions write to memory. */
export async function loadPdfium() {
  const wasmBinary = await readFile(createRequire(import.meta.url).resolve('@embedpdf/pdfium/pdfium.wasm'))
  const quiet = () => {}
  const loaded = await init({ wasmBinary, print: quiet, printErr: quiet })
  // The package's types leave the heap to @types/emscripten, which needs the DOM's types.
  const memory = loaded.pdfium as unknown as Memory
  const { malloc, free } = memory.wasmExports
  // The package's wrappers cost more than most of the calls that they make. Only strings need them.
  const { FPDF_LoadMemDocument, FPDF_GetMetaText, FPDFAnnot_GetStringValue } = loaded
  const api = { ...memory.wasmExports, FPDF_LoadMemDocument, FPDF_GetMetaText, FPDFAnnot_GetStringValue }
  api.PDFiumExt_Init()

  /** Where functions write their results. */
  const out = malloc(64)
  const float = (index: number) => memory.HEAPF32[(out >>> 2) + index] ?? 0
  const bytes = (address: number, length: number) => Buffer.from(memory.HEAPU8.buffer, address >>> 0, length)

  return {
    api,
    out,
    float,
    double: (index: number) => memory.HEAPF64[(out >>> 3) + index] ?? 0,
    integer: (index: number) => memory.HEAPU32[(out >>> 2) + index] ?? 0,
    matrix: (): Matrix => [float(0), float(1), float(2), float(3), float(4), float(5)],
    /** A view, which holds until the next call to PDFium. */
    bytes,
    malloc,
    free,
    heapBytes: () => memory.HEAPU8.length,
    /** Calls a function once for the length of its text, and once for the text. */
    text(write: (address: number, length: number) => number, encoding: 'utf16le' | 'utf8' = 'utf16le'): string {
      const length = write(0, 0)
      const address = malloc(length)
      write(address, length)
      const text = bytes(address, length).toString(encoding)
      free(address)
      return text.replaceAll('\0', '')
    },
  }
}
