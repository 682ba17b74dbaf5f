#!/usr/bin/env nextflow

include { filesIn ; givenFiles ; isOn ; mixed ; optionalFile ; sourceDigest } from './modules/core/functions'
include { refuseMisplacedImages } from './modules/core/images'
include { helpText ; refuseBadPlacement ; refuseUnknownParameters } from './modules/core/parameters'
include { LOOPS_SIMULATE } from './modules/loops/simulate'
include { PLATFORMS_SIMULATE } from './modules/platforms/simulate'
include { PSEUDOTIME_SIMULATE } from './modules/pseudotime/simulate'
include { SPLICING_SIMULATE } from './modules/splicing/simulate'
include { TROPHIC_SIMULATE } from './modules/trophic/simulate'
include { LOOPS } from './workflows/loops'
include { OVERVIEW } from './workflows/overview'
include { PLATFORMS } from './workflows/platforms'
include { PSEUDOTIME } from './workflows/pseudotime'
include { SPLICING } from './workflows/splicing'
include { TROPHIC } from './workflows/trophic'
include { TROPHIC_TRAINING } from './workflows/trophic_training'

workflow {
    if (isOn(params.help)) {
        println(helpText())
        return
    }
    refuseUnknownParameters()
    refuseBadPlacement()
    refuseMisplacedImages()
    if (!params.outdir) {
        error('Give --outdir, the folder for the results.')
    }
    def has_platforms = params.platforms || params.array || params.rnaseq || params.platforms_model
    def has_loops = params.loops || params.structures || params.solved_loops || params.compare_loops || isOn(params.train_loops)
    def simulate = !(has_platforms || has_loops || params.splicing || params.trophic || params.tpm || params.trophic_training || params.pseudotime)
    if (simulate && !isOn(params.simulate)) {
        error('Give an input, such as --splicing SHEET or --trophic SHEET, or try -profile test.')
    }
    def source = sourceDigest()
    def results = []
    def logs = []

    if (simulate) {
        SPLICING_SIMULATE(source)
        SPLICING(SPLICING_SIMULATE.out.sheet, SPLICING_SIMULATE.out.gtf, source)
        def names = [trophic: 'samples.tsv', lca: 'lca.tsv', pfam_hits: 'pfam_hits.tsv', taxonomy: 'taxonomy', model: 'model']
        TROPHIC_SIMULATE(source)
        TROPHIC(TROPHIC_SIMULATE.out.folder.map { folder -> filesIn(folder, names) }, names.keySet(), source)
        PSEUDOTIME_SIMULATE(source)
        PSEUDOTIME(PSEUDOTIME_SIMULATE.out.folder.map { folder -> folder.resolve('samples.tsv') }, source)
        def tables = [platforms: 'labels.tsv', array: 'array.tsv', rnaseq: 'rnaseq.tsv', new_samples: 'new_samples.tsv']
        PLATFORMS_SIMULATE(source)
        PLATFORMS(PLATFORMS_SIMULATE.out.folder.map { folder -> filesIn(folder, tables) }, tables.keySet(), 'rnaseq', source)
        LOOPS_SIMULATE(source)
        LOOPS(LOOPS_SIMULATE.out.folder.map { folder -> folder.resolve('repertoire.tsv') }, source)
        results += [SPLICING.out.results, TROPHIC.out.results, PSEUDOTIME.out[0], PLATFORMS.out[0], LOOPS.out[0]]
    }
    if (params.splicing) {
        SPLICING(channel.value(optionalFile(params.splicing)), channel.value(optionalFile(params.gtf)), source)
        results << SPLICING.out.results
        logs << SPLICING.out.logs
    }
    if (params.trophic || params.tpm) {
        def files = givenFiles(params.subMap('trophic', 'assembly', 'counts', 'lca', 'pfam_hits', 'tpm', 'pfam', 'marferret', 'taxon_map', 'taxonomy', 'model', 'core_genes', 'references'))
        TROPHIC(channel.value(files), files.keySet(), source)
        results << TROPHIC.out.results
        logs << TROPHIC.out.logs
    }
    if (params.trophic_training) {
        results << TROPHIC_TRAINING(source)
    }
    if (params.pseudotime) {
        results << PSEUDOTIME(channel.value(optionalFile(params.pseudotime)), source)
    }
    if (has_platforms) {
        def files = givenFiles(params.subMap('platforms', 'array', 'rnaseq', 'gene_map', 'platforms_model', 'calibration', 'new_samples'))
        results << PLATFORMS(channel.value(files), files.keySet(), params.platform ?: '', source)
    }
    if (has_loops) {
        results << LOOPS(params.loops ? channel.value(optionalFile(params.loops)) : channel.empty(), source)
    }
    OVERVIEW(mixed(results), mixed(logs), source)
}
