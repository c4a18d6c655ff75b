import { decodeHTMLStrict } from 'entities/decode'
import type { MarkedToken, Token } from 'marked'
import { type ComponentChildren, createContext } from 'preact'
import { useContext, useState } from 'preact/hooks'
import type { Annotation } from '../api/types.ts'
import { strings } from '../i18n/strings.ts'
import type { CitationToken } from './markdown-tokens.ts'
import { readable, WebLink } from './web-link.tsx'

/** What is nested deeper is shown as it was written. */
export const MAX_DEPTH = 16

export const Annotations = createContext<readonly Annotation[]>([])

interface Props {
  as: 'p' | 'h3' | 'h4' | 'h5' | 'h6'
  tokens: Token[]
}

/** A run of text. A citation in it is a button, which opens its quote right under it. */
export function Inline({ as: Tag, tokens }: Props) {
  const [opened, setOpened] = useState<number>()

  function elementOf(token: MarkedToken | CitationToken, depth: number): ComponentChildren {
    if (depth > MAX_DEPTH) return token.raw
    switch (token.type) {
      case 'text':
        return decodeHTMLStrict(token.raw)
      case 'escape':
        return token.text
      case 'strong':
      case 'em':
      case 'del':
        return <token.type>{elementsOf(token.tokens, depth + 1)}</token.type>
      case 'codespan':
        return <code>{token.text}</code>
      case 'br':
      case 'html':
        return <br />
      case 'link':
        if (token.autolink) return <WebLink url={token.href}>{token.text}</WebLink>
        return <WebLink url={decodeHTMLStrict(token.href)}>{elementsOf(token.tokens, depth + 1)}</WebLink>
      case 'image':
        return `[${strings.image}${token.text && `: ${decodeHTMLStrict(token.text)}`}]`
      case 'citation': {
        const toggle = (event: Event) => {
          // It may stand inside a link.
          event.preventDefault()
          setOpened(token.index === opened ? undefined : token.index)
        }
        return (
          <button type="button" aria-expanded={token.index === opened} onClick={toggle}>
            {token.label}
          </button>
        )
      }
      default:
        return null
    }
  }
  const elementsOf = (all: Token[], depth: number) => all.map((token) => elementOf(token as MarkedToken, depth))

  return (
    <>
      <Tag>{elementsOf(tokens, 0)}</Tag>
      {opened !== undefined && <Quote index={opened} />}
    </>
  )
}

const reveal = (element: HTMLElement | null) => element?.scrollIntoView({ block: 'nearest' })

function Quote({ index }: { index: number }) {
  const citation = useContext(Annotations)[index]?.url_citation
  if (!citation) return null
  const { url, title, content } = citation
  return (
    <figure class="quote" aria-label={strings.citation} ref={reveal}>
      {content && content !== title ? <blockquote>{content}</blockquote> : <p class="soft">{strings.noQuote}</p>}
      <figcaption>
        <WebLink url={url}>{title || url}</WebLink>
        <span class="address">{readable(url)}</span>
      </figcaption>
    </figure>
  )
}
