include { image } from '../core/task'

process SPLICING_SIMULATE {
    label 'light'
    container { image('junctions') }

    input:
    env 'TXINFER_SOURCE'

    output:
    path 'input/samples.tsv', emit: sheet
    path 'input/genes.gtf', emit: gtf
    path 'input/*.bam', emit: alignments

    script:
    """
    splicing-simulate -o input
    """

    stub:
    """
    mkdir input
    touch input/samples.tsv input/genes.gtf input/stub.bam
    """
}
