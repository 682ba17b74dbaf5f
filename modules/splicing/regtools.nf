include { quoted } from '../core/task'

process REGTOOLS {
    tag "${id}"
    label 'light'
    container 'quay.io/biocontainers/regtools:1.0.0--h077b44d_5'

    input:
    tuple val(id), path(alignments, stageAs: 'sample.bam'), path(index, stageAs: 'sample.bam.csi')

    output:
    tuple val(id), path('regtools.bed'), env('VERSION'), emit: bed

    script:
    """
    regtools junctions extract ${task.ext.args.collect { word -> quoted(word) }.join(' ')} -o regtools.bed sample.bam
    VERSION=\$(regtools --version 2>&1 | sed -n 's/^Version:[[:space:]]*//p')
    """

    stub:
    """
    touch regtools.bed
    VERSION=stub
    """
}
