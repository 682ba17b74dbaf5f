include { flagged ; image } from '../core/task'

process TROPHIC_TRANSLATE {
    label 'cohort'
    container { image('translate') }

    input:
    path assemblies, stageAs: 'given/*'
    val ready
    env 'TXINFER_SOURCE'

    output:
    path 'assembly/contigs.fasta', emit: contigs
    path 'assembly/proteins.faa', emit: proteins
    path 'assembly/run.json', emit: record

    script:
    """
    trophic-translate ${flagged('', assemblies)} -o assembly
    """

    stub:
    """
    mkdir assembly
    touch assembly/contigs.fasta assembly/proteins.faa assembly/run.json
    """
}
