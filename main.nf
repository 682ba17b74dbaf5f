#!/usr/bin/env nextflow

include { isOn ; optionalFile ; sourceDigest } from './modules/core/functions'
include { helpText ; refuseUnknownParameters } from './modules/core/parameters'
include { SPLICING_SIMULATE } from './modules/splicing/simulate'
include { SPLICING } from './workflows/splicing'

workflow {
    if (isOn(params.help)) {
        println(helpText())
        return
    }
    refuseUnknownParameters()
    if (!params.outdir) {
        error('Give --outdir, the folder for the results.')
    }
    def source = sourceDigest()

    if (params.splicing) {
        SPLICING(
            channel.value(optionalFile(params.splicing)),
            channel.value(optionalFile(params.gtf)),
            source,
        )
    }
    else if (isOn(params.simulate)) {
        SPLICING_SIMULATE(source)
        SPLICING(SPLICING_SIMULATE.out.sheet, SPLICING_SIMULATE.out.gtf, source)
    }
    else {
        error('Give an input, such as --splicing SHEET, or try -profile test.')
    }
}
