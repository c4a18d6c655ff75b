import type { FileReader } from './file-reader.ts'
import { read as readText } from './read-text.ts'

const FRONT_MATTER = /^---\r?\n([\s\S]{0,8192}?)\n---\r?\n/
/** Code comes first, so that a heading or link inside it is skipped. An unclosed fence runs to the end. */
const CODE = /^ {0,12}(```|~~~)[\s\S]*?(?:^ {0,12}\1|(?![\s\S]))|`[^`\n]{1,500}`/.source
const HEADING = new RegExp(`${CODE}|^# +(.+)`, 'gm')
const LINK = new RegExp(`${CODE}|(\\]\\(|^\\[[^^\\]\\n]{1,200}\\]: +)([^\\s()<>#][^\\s()<>]{0,2000})(?=[\\s)]|$)`, 'gm')
/** Markdown has no comments, so writers use the title of a link that leads nowhere: `[//]: # (note)`. */
const DEFINITION_AS_COMMENT = /^\[[^^\]\n]{1,40}\]: (?:#|<>) +["'(].*/.source
/** A comment or a hidden element. One that is never closed is matched too, so that the search for its end runs once. */
const HIDDEN = new RegExp(
  `${CODE}|^(?: {4}|\\t).*|<!--[\\s\\S]*?(?:(-->)|(?![\\s\\S]))|<(div|span|p)(?= )[^<>]{0,500}?(?: hidden[ =>]|display: ?none|visibility: ?hidden|font-size: ?0(?![.\\d]))[\\s\\S]*?(?:(</\\3>)|(?![\\s\\S]))|(${DEFINITION_AS_COMMENT})`,
  'gim',
)

/** Drops the HTML that a browser would not show. A fetched page gets absolute links. */
export const read: FileReader = async (bytes, options) => {
  const { url } = options
  const { sections } = await readText(bytes, options)
  const written = sections[0]?.text ?? ''
  const text = written.replace(HIDDEN, (match, _fence, commentEnd, _tag, elementEnd, definition) =>
    commentEnd || elementEnd || definition ? '' : match,
  )
  if (!url) return { sections: [{ text }] }
  const content = text.replace(LINK, (match, _fence, opening: string | undefined, link: string) =>
    opening && !URL.canParse(link) && URL.canParse(link, url) ? opening + new URL(link, url).href : match,
  )
  return { title: titleOf(text), sections: [{ text: content }] }
}

function titleOf(text: string): string {
  const [frontMatter = '', fields = ''] = FRONT_MATTER.exec(text) ?? []
  const declared = /^title: *(.+)/m.exec(fields)?.[1]?.trim()
  if (declared) return declared.replace(/^(["'])(.*)\1$/, '$2')
  for (const [, , heading] of text.slice(frontMatter.length).matchAll(HEADING)) if (heading) return heading.trim()
  return ''
}
