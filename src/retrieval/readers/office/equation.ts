import { child, children, textOf, type XmlElement } from '../containers/xml.ts'
import { propertyOf } from './package.ts'

/** An equation of Word or PowerPoint (Office Math) as TeX. */
export function equationToTex(element: XmlElement | undefined): string {
  if (!element || element.name.endsWith('Pr') || element.name === 'del') return ''
  const part = (name: string) => equationToTex(child(element, name))
  const each = (name: string) => children(element, name).map(equationToTex)
  const setting = (name: string) => propertyOf(element, `${element.name}Pr`, name)
  const script = (sign: string, name: string) => {
    const tex = part(name)
    return tex && `${sign}{${tex}}`
  }
  const scripts = () => script('_', 'sub') + script('^', 'sup')
  switch (element.name) {
    case 't':
      return textOf(element).replace(/[{}$%#]/g, '\\$&')
    case 'f':
      return `\\${setting('type') === 'noBar' ? 'binom' : 'frac'}{${part('num')}}{${part('den')}}`
    case 'sSup':
    case 'sSub':
    case 'sSubSup':
      return part('e').replace(/^.{2,}$/, '{$&}') + scripts()
    case 'sPre':
      return `{}${scripts()}${part('e')}`
    case 'rad':
      return `\\sqrt${part('deg').replace(/.+/, '[$&]')}{${part('e')}}`
    case 'nary':
      return `${setting('chr') ?? '∫'}${scripts()} ${part('e')}`
    case 'd':
      return (
        (setting('begChr') ?? '(').replace('{', '\\{') +
        each('e').join(setting('sepChr') ?? '|') +
        (setting('endChr') ?? ')').replace('}', '\\}')
      )
    case 'func':
      return `${part('fName')} ${part('e')}`
    case 'limLow':
      return part('e') + script('_', 'lim')
    case 'limUpp':
      return part('e') + script('^', 'lim')
    case 'bar':
      return `\\${setting('pos') === 'top' ? 'overline' : 'underline'}{${part('e')}}`
    case 'acc':
      return part('e') + (setting('chr') ?? '\u0302')
    case 'm':
      return `\\begin{matrix}${each('mr').join(' \\\\ ')}\\end{matrix}`
    case 'mr':
      return each('e').join(' & ')
    case 'eqArr':
      return each('e').join(' \\\\ ')
    default:
      return children(element).map(equationToTex).join('')
  }
}
