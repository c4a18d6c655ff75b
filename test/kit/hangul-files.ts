import { deflateRawSync } from 'node:zlib'
import { TAG } from '../../src/retrieval/readers/hangul/hwp-records.ts'
import { compoundFileOf, zipOf } from './office-files.ts'

export const u16 = (...values) => Buffer.from(Uint16Array.from(values).buffer)
export const u32 = (...values) => Buffer.from(Uint32Array.from(values).buffer)
export const wide = (text) => Buffer.from(text, 'utf16le')
export const record = (tag, parts, ...children) => ({ tag, data: Buffer.concat(parts), children })
export const write = (records, level = 0) =>
  Buffer.concat(
    records.flatMap(({ tag, data, children }) => {
      const size = Math.min(data.length, 0xfff)
      return [
        u32(tag | (level << 10) | (size << 20), ...(size === 0xfff ? [data.length] : [])),
        data,
        write(children, level + 1),
      ]
    }),
  )
export const CONTROL = '\x0bxxxxxx\x0b'
export const paragraph = (text, children = [], shape = 0) =>
  record(TAG.PARA_HEADER, [u16(0, 0, 0, 0, shape)], record(TAG.PARA_TEXT, [wide(`${text}\r`)]), ...children)
export const control = (id, ...children) => record(TAG.CTRL_HEADER, [Buffer.from(id).reverse(), u32(1)], ...children)
export const cell = (row, column, text, rowSpan = 1) => [
  record(TAG.LIST_HEADER, [u16(1, 0, 0, 0, column, row, 1, rowSpan)]),
  paragraph(text),
]

export function hwpOf(section, { flags = 1, docInfo = [], name = 'BodyText', pack = deflateRawSync } = {}) {
  return compoundFileOf({
    FileHeader: Buffer.concat([Buffer.from('HWP Document File'.padEnd(32, '\0')), u32(0x05000300, flags)]),
    DocInfo: deflateRawSync(write(docInfo)),
    [`${name}/Section0`]: pack(Buffer.isBuffer(section) ? section : write(section)),
  })
}

export const hwpxOf = (body, entries = {}) => zipOf({ 'Contents/section0.xml': `<hs:sec>${body}</hs:sec>`, ...entries })
export const p = (content, shape = 0) => `<hp:p paraPrIDRef="${shape}"><hp:run>${content}</hp:run></hp:p>`
export const t = (text) => `<hp:t>${text}</hp:t>`
export const tc = (row, column, text, rowSpan = 1) =>
  `<hp:tc><hp:subList>${p(t(text))}</hp:subList><hp:cellAddr colAddr="${column}" rowAddr="${row}"/><hp:cellSpan rowSpan="${rowSpan}"/></hp:tc>`
