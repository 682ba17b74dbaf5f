include { quoted } from '../core/functions'

process REGTOOLS {
    tag "${id}"
    label 'light'

    input:
    tuple val(id), path(alignments, stageAs: 'sample.bam')

    output:
    tuple val(id), path('regtools.bed'), env('VERSION'), emit: bed

    script:
    // regtools needs an index, and exits 0 on a truncated file.
    """
    samtools quickcheck sample.bam
    samtools index -c sample.bam
    regtools junctions extract ${task.ext.args.collect { word -> quoted(word) }.join(' ')} -o regtools.bed sample.bam
    VERSION=\$(regtools --version 2>&1 | sed -n 's/^Version:\\s*//p')
    """

    stub:
    """
    touch regtools.bed
    VERSION=stub
    """
}
