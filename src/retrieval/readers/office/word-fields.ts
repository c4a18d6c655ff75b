/** By a field's instruction. The stored result of this one is the number of one page, which is wrong for the others. */
export const PAGE_FIELD = /^\s*PAGE\b/

/** A check box or a drop-down list, whose state is not stored as text. */
export const CHOICE_FIELD = /^\s*FORM(CHECKBOX|DROPDOWN)/
