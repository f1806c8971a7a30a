templates: ['nobody {verb} {what}']
words: {verb: [ate, hid], what: [figs, nuts]}
