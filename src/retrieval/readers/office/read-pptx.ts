import { child, children, descendants, isTrue, type XmlElement } from '../containers/xml.ts'
import { openZip } from '../containers/zip.ts'
import type { Block } from '../document/blocks.ts'
import { paragraphOf, pictureOf } from '../document/paragraph.ts'
import { type Slide, slideSection } from '../document/slide.ts'
import { createUnread } from '../document/unread.ts'
import { createVisibility } from '../document/visibility.ts'
import type { FileReader } from '../file-reader.ts'
import { type DrawingContext, GRAPHICS, graphicBlocks, textBodyBlocks } from './drawing.ts'
import { contentOf, mainPart, partOf, titleOf } from './package.ts'
import { createSlideColors } from './slide-background.ts'
import { inSlideOrder, isOffSlide } from './slide-order.ts'

interface SlideContext extends DrawingContext {
  colorsOf: ReturnType<typeof createSlideColors>
}

const propertiesOf = (shape: XmlElement) => child(children(shape)[0], 'cNvPr')?.attributes ?? {}
const placeholderOf = (shape: XmlElement) => child(shape, 'nvSpPr', 'nvPr', 'ph')?.attributes.type
const isTitle = (shape: XmlElement) => /^(title|ctrTitle)$/.test(placeholderOf(shape) ?? '')

/** The visible shapes, out of their groups. */
function shapesOf(shapes: XmlElement[], context: DrawingContext): XmlElement[] {
  return inSlideOrder(shapes).flatMap((shape) => {
    if (!isTrue(propertiesOf(shape).hidden)) return shape.name === 'grpSp' ? shapesOf(contentOf(shape), context) : shape
    context.unread.count('hidden shape')
    return []
  })
}

function shapeBlocks(shape: XmlElement, context: DrawingContext): Block[] {
  if (shape.name === 'pic') return paragraphOf(pictureOf(context.unread, propertiesOf(shape).descr))
  if (shape.name !== 'graphicFrame') return textBodyBlocks(child(shape, 'txBody'), context)
  return descendants(shape, ...GRAPHICS)
    .slice(0, 1)
    .flatMap((graphic) => graphicBlocks(graphic, context))
}

function notesOf({ part, unread }: DrawingContext): Block[] {
  return part.targetsOfType('notesSlide').flatMap((name) => {
    const context = { part: partOf(part.zip, name), unread }
    return shapesOf(contentOf(child(part.zip.xml(name), 'cSld', 'spTree')), context)
      .filter((shape) => (placeholderOf(shape) ?? 'body') === 'body')
      .flatMap((shape) => shapeBlocks(shape, context))
  })
}

function readSlide(number: number, presentation: XmlElement, context: SlideContext): Slide[] {
  const { part, unread } = context
  const root = part.zip.xml(part.name)
  if (!root || !isTrue(root.attributes.show ?? '1')) {
    unread.name(`slide ${number}, which is ${root ? 'hidden' : 'missing'}`)
    return []
  }
  for (const name of part.targetsOfType('comments')) unread.count('comment', children(part.zip.xml(name)).length)
  const all = contentOf(child(root, 'cSld', 'spTree'))
  const shown = all.filter((shape) => !isOffSlide(shape, presentation))
  if (all.some((shape) => descendants(shape, 't').length > 0 && isOffSlide(shape, presentation)))
    unread.name(`text outside slide ${number}`)
  const shapes = shapesOf(shown, context).filter((shape) => placeholderOf(shape) !== 'sldNum')
  const { scheme, behind } = context.colorsOf(part, root)
  const visibility = createVisibility(unread)
  // A shape in a group has its place within that group, so the whole group stands in for it.
  const backgrounds = new Map(
    shown.flatMap((outer) => {
      const background = behind(outer)
      return [outer, ...descendants(outer, 'sp')].map((shape) => [shape, background] as const)
    }),
  )
  const blocksOf = (some: XmlElement[]) =>
    some.flatMap((shape) =>
      visibility.on(backgrounds.get(shape) ?? 'unknown', () =>
        shapeBlocks(shape, { part, unread, visibility, scheme }),
      ),
    )
  const title = blocksOf(shapes.filter(isTitle))
  return [{ number, title, body: blocksOf(shapes.filter((shape) => !isTitle(shape))), notes: notesOf(context) }]
}

/** One section for each slide, in the order of the show. */
export const read: FileReader = async (bytes, options) => {
  const zip = openZip(bytes)
  const presentation = mainPart(zip, 'ppt/presentation.xml')
  const unread = createUnread()
  const colorsOf = createSlideColors()
  const root = zip.requiredXml(presentation.name)
  const slides = children(child(root, 'sldIdLst')).flatMap(({ attributes }, at) =>
    readSlide(at + 1, root, { part: partOf(zip, presentation.target(attributes.id) ?? ''), unread, colorsOf }),
  )
  return { title: titleOf(zip), sections: slides.map((slide) => slideSection(slide, options)), unread: unread.list() }
}
