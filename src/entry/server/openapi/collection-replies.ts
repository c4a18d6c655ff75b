import * as z from 'zod'
import { FILE_STATES } from '../../../retrieval/collections/list-files.ts'

const text = z.string()
const time = z.iso.datetime().nullable()
const page = <Item extends z.ZodType>(item: Item) =>
  z.object({ object: z.literal('list'), data: z.array(item), total: z.int(), has_more: z.boolean() })

export const CollectionReply = z.object({
  name: text,
  remote: z.boolean().describe('It lives in another search engine, and has no files here'),
  files: z.int(),
  passages: z.int(),
  unread_files: z.int(),
  partly_read_files: z.int(),
  indexed_at: time.describe('When it last changed'),
  paths: z.array(text).optional().describe("For an admin's key"),
  watched: z.boolean().describe('Whether this gateway keeps its folders fresh'),
  progress: z
    .object({
      step: z.enum(['scanning', 'waiting', 'reading', 'ocr', 'writing']),
      done: z.int().optional(),
      total: z.int().optional(),
      file: text.optional(),
    })
    .nullable()
    .describe("Of this gateway's index run, while there is one. It counts files, pages of OCR, or passages written"),
  missing: z.array(text).describe('Watched folders that are missing or empty. Their files are kept'),
  error: text.optional(),
  embeddings: z
    .object({ model: text, passages: z.int().describe('Those that have a vector'), error: text.optional() })
    .optional(),
})

export const CollectionsReply = page(CollectionReply)

export const FilesReply = page(
  z.object({
    name: text.describe("Its path, from the indexed folder's name"),
    url: text.nullable().describe('What /v1/fetch opens. Null where the index has no text of it'),
    path: text.optional().describe("For an admin's key"),
    state: z.enum(FILE_STATES),
    read_at: time,
    read_ms: z.int().nullable(),
    unread: z.array(text).describe('The parts that were left out'),
    reason: text.nullable().describe('Why it could not be read'),
    tried_at: time,
  }),
)
