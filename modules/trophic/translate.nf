include { flagged } from '../core/functions'

process TROPHIC_TRANSLATE {
    label 'cohort'

    input:
    path assemblies, stageAs: 'given/*'
    val ready
    val source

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
