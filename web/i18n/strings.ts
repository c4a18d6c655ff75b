import { english } from './english.ts'
import { korean } from './korean.ts'

export const language = navigator.languages.map((tag) => /^(en|ko)\b/.exec(tag)?.[1]).find(Boolean) ?? 'en'

export const strings = language === 'ko' ? korean : english
