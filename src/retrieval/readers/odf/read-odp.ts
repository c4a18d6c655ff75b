import { child, children, indexBy, type XmlElement } from '../containers/xml.ts'
import { slideSection } from '../document/slide.ts'
import type { FileReader } from '../file-reader.ts'
import { slideColorOf } from './odf-colors.ts'
import { blocksOf, elementBlocks, openOdf } from './odf-text.ts'

const isTitle = (shape: XmlElement) => shape.attributes.class === 'title'

/** An OpenDocument presentation: one section for each slide. */
export const read: FileReader = async (bytes, options) => {
  const context = openOdf(bytes)
  const { title, styles, unread, visibility } = context
  const masters = indexBy(context.masterPages, 'name')
  const sections = children(context.body, 'page').flatMap((page, at) => {
    if (styles.property(page, 'drawing-page', 'visibility') === 'hidden') {
      unread.name(`slide ${at + 1}, which is hidden`)
      return []
    }
    const background = slideColorOf(page, masters.get(page.attributes['master-page-name']), styles)
    const shapes = (titles: boolean) =>
      visibility.on(background, () =>
        children(page).flatMap((shape) => (isTitle(shape) === titles ? elementBlocks(shape, context) : [])),
      )
    const notes = blocksOf(child(page, 'notes'), context)
    return slideSection({ number: at + 1, title: shapes(true), body: shapes(false), notes }, options)
  })
  return { title, sections, unread: unread.list() }
}
