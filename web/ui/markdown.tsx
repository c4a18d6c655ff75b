import DOMPurify from 'dompurify'
import { Fragment } from 'preact'
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks'
import type { Annotation } from '../api/types.ts'
import { words } from '../words/words.ts'
import { createBlockReader, withCitationMarks } from './markdown-blocks.ts'
import { readable, WEB_ADDRESS, WebLink } from './web-link.tsx'

const ALLOWED = {
  ALLOWED_TAGS:
    'p br hr h3 h4 h5 h6 a button strong em del code pre blockquote ul ol li table thead tbody tr th td'.split(' '),
  ALLOWED_ATTR: ['href', 'target', 'rel', 'type', 'value', 'start', 'align'],
  ADD_URI_SAFE_ATTR: ['target', 'rel', 'type', 'start', 'align'],
  ALLOWED_URI_REGEXP: WEB_ADDRESS,
  ALLOW_DATA_ATTR: false,
  ALLOW_ARIA_ATTR: false,
}

const NONE: Annotation[] = []

interface Props {
  text: string
  annotations?: Annotation[]
  growing?: boolean
}

/** Text from a page or a model. A citation in it is a button, which opens its quote under the same block. */
export function Markdown({ text, annotations = NONE, growing = false }: Props) {
  const read = useMemo(createBlockReader, [])
  const blocks = useMemo(() => read(withCitationMarks(text, annotations), growing), [text, annotations, growing])
  const [open, setOpen] = useState<{ block: number; citation: number }>()
  return (
    <div class="markdown">
      {blocks.map((html, block) => {
        const opened = open?.block === block ? open.citation : undefined
        const annotation = opened === undefined ? undefined : annotations[opened]
        const toggle = (citation: number) => setOpen(citation === opened ? undefined : { block, citation })
        return (
          <Fragment key={block}>
            <Block html={html} opened={opened} onCitation={toggle} />
            {annotation && <Quote {...annotation.url_citation} />}
          </Fragment>
        )
      })}
    </div>
  )
}

function Block({ html, opened, onCitation }: { html: string; opened?: number; onCitation(index: number): void }) {
  const element = useRef<HTMLDivElement>(null)
  useLayoutEffect(() => {
    element.current?.replaceChildren(DOMPurify.sanitize(html, { ...ALLOWED, RETURN_DOM_FRAGMENT: true }) ?? '')
    // What scrolls sideways must be reachable by keyboard.
    for (const wide of element.current?.querySelectorAll<HTMLElement>('pre, table') ?? []) wide.tabIndex = 0
  }, [html])
  useLayoutEffect(() => {
    for (const button of element.current?.querySelectorAll('button') ?? []) {
      button.ariaExpanded = String(Number(button.value) === opened)
      button.onclick = (event) => {
        event.preventDefault()
        onCitation(Number(button.value))
      }
    }
  }, [html, opened])
  return <div ref={element} />
}

const reveal = (element: HTMLElement | null) => element?.scrollIntoView({ block: 'nearest' })

function Quote({ url, title, content }: Annotation['url_citation']) {
  return (
    <figure class="quote" aria-label={words.citation} ref={reveal}>
      {content && content !== title ? <blockquote>{content}</blockquote> : <p class="soft">{words.noQuote}</p>}
      <figcaption>
        <WebLink url={url}>{title || url}</WebLink>
        <span class="address">{readable(url)}</span>
      </figcaption>
    </figure>
  )
}
