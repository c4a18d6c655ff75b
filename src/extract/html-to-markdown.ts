import { splitBlocks } from './blocks.ts'
import { renderMarkdown } from './markdown/render.ts'
import { squeeze } from './outline.ts'
import { readOutline } from './read-outline.ts'
import { Visibility } from './visibility.ts'

export interface ExtractedPage {
  title: string
  markdown: string
  author?: string
  date?: string
  language?: string
  forward?: string
  obstacle?: 'challenge' | 'login' | 'script_shell'
}

export function htmlToMarkdown(html: string, options: { url?: string } = {}): ExtractedPage {
  const outline = readOutline(html)
  const { blocks } = splitBlocks(outline, new Visibility(outline))
  const title = outline.metadata.find((node) => node.tag.name === 'title')
  const prose = blocks.map((block) => block.linked < 0.8 && !/^(?:nav|footer|aside)$/.test(block.owner.tag.name))
  const kept = prose.includes(true) ? prose : blocks.map(() => true)
  return {
    title: title ? squeeze(outline.text(title)) : '',
    markdown: renderMarkdown({ outline, base: options.url }, blocks, kept),
  }
}
