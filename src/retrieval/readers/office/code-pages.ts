import { decodeBuffer } from 'encoding-sniffer'
import { DoornoteError } from '../../../core/error.ts'

const NAMES: Record<number, string> = {
  932: 'shift_jis',
  936: 'gbk',
  949: 'euc-kr',
  950: 'big5',
  10000: 'macintosh',
  65001: 'utf-8',
}

/** The code page of each of Windows' character sets that names one. */
export const CHARSET_CODE_PAGES: Record<number, number> = {
  0: 1252,
  77: 10000,
  128: 932,
  129: 949,
  134: 936,
  136: 950,
  161: 1253,
  162: 1254,
  163: 1258,
  177: 1255,
  178: 1256,
  186: 1257,
  204: 1251,
  222: 874,
  238: 1250,
}

/** Decodes a Latin-1 string of bytes in a Windows code page. */
export function decodeCodePage(bytes: string, codePage: number): string {
  if (!/[\x80-\xff]/.test(bytes)) return bytes
  const text = decodeBuffer(Buffer.from(bytes, 'latin1'), { userEncoding: NAMES[codePage] ?? `windows-${codePage}` })
  if (!text.includes('\ufffd')) return text
  throw new DoornoteError(
    'page_unreadable',
    `Its text is not valid in its own code page, ${codePage}. Save it as .docx.`,
  )
}
