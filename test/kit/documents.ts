import { join } from 'node:path'
import JSZip from 'jszip'
import { onTestFinished } from 'vitest'
import { indexPaths } from '../../src/retrieval/collections/index-paths.ts'
import { openCollections } from '../../src/retrieval/collections/open-collections.ts'
import { createHttpClient } from '../../src/runtime/http-client.ts'
import { scratch } from './scratch.ts'

/** A folder of `files`, an empty data folder, and the collections in it, opened before anything is indexed. */
export function startDocuments(files = {}, remote = {}) {
  const folder = scratch(files)
  const dataDir = join(scratch(), 'data')
  const http = createHttpClient({})
  const collections = openCollections({ dataDir, remote, http })
  onTestFinished(() => collections.close().then(http.close))
  const at = (path) => join(folder, path)
  const search = (query, names = ['hr'], count = 10) => collections.search(query, { collections: names, count })
  return {
    folder,
    dataDir,
    collections,
    at,
    search,
    index: (paths, options = {}) => indexPaths([paths].flat().map(at), { dataDir, collection: 'hr', ...options }),
    titles: async (query, names = undefined) => (await search(query, names)).map(({ title }) => title).sort(),
  }
}

export const wordParagraph = (text, style = '') =>
  `<w:p>${style && `<w:pPr><w:pStyle w:val="${style}"/></w:pPr>`}<w:r><w:t>${text}</w:t></w:r></w:p>`

/** A Word file with `body` as its XML. */
export function docxOf(body) {
  const namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
  // Korean Word gives its heading styles numbers for ids.
  const style = '<w:style w:type="paragraph" w:styleId="1"><w:name w:val="heading 1"/></w:style>'
  return new JSZip()
    .file('word/document.xml', `<w:document ${namespace}><w:body>${body}</w:body></w:document>`)
    .file('word/styles.xml', `<w:styles ${namespace}>${style}</w:styles>`)
    .generateAsync({ type: 'nodebuffer', compression: 'DEFLATE', compressionOptions: { level: 1 } })
}
