import { useState } from 'preact/hooks'
import type { Annotation, Source } from '../api/types.ts'
import { strings } from '../i18n/strings.ts'
import { Icon } from '../ui/icon.tsx'
import { Markdown } from '../ui/markdown.tsx'
import { asTable, isPlainFile, joinPassages, sheetRowAsTable } from '../ui/passage.ts'
import { readable, WebLink } from '../ui/web-link.tsx'
import { SourceDialog } from './source-dialog.tsx'

interface Props {
  citation: Annotation['url_citation']
  source: Source
}

const WARNINGS = { conflict: '≠', none: '?' }

/** It has the number that the timeline gives its source. */
export function CitationChip({ citation: { match, title }, source, label }: Props & { label: string }) {
  return (
    <span title={title}>
      <b>{source.number}</b> {label}
      {match && match !== 'found' && (
        <b class="bad" role="img" aria-label={strings.matches[match]}>
          {` ${WARNINGS[match]}`}
        </b>
      )}
    </span>
  )
}

const reveal = (element: HTMLElement | null) => element?.scrollIntoView({ block: 'nearest' })

export function CitationQuote({ citation, source }: Props) {
  const [open, setOpen] = useState(false)
  const { url, title, content = '', match, snippet } = citation
  const read = joinPassages(source.passages)
  const before = read.slice(0, Math.max(0, read.indexOf(content)))
  const origin = url.startsWith('doc://') ? strings.fromDocument : strings.fromPage
  const markdown = sheetRowAsTable(content, title) ?? asTable(content, before) ?? content
  return (
    <figure class="quote" aria-label={strings.citation} ref={reveal}>
      <p class="tags">
        <span class={`chip ${match ?? ''}`}>{strings.matches[match ?? 'unchecked']}</span>
        {match && <span class="chip">{snippet ? strings.fromSnippet : origin}</span>}
      </p>
      {content ? (
        <blockquote>{snippet || isPlainFile(url) ? content : <Markdown text={markdown} />}</blockquote>
      ) : (
        <p class="soft">{match ? strings.noQuote : strings.noProviderQuote}</p>
      )}
      <figcaption>
        <WebLink url={url}>{title || url}</WebLink>
        <span class="address">{readable(url)}</span>
        {match && (
          <button type="button" class="quiet" onClick={() => setOpen(true)}>
            <Icon name="page" />
            {strings.showSource}
          </button>
        )}
      </figcaption>
      {open && <SourceDialog citation={citation} read={read} onClose={() => setOpen(false)} />}
    </figure>
  )
}
