include { flagged ; image ; quoted } from '../core/task'

process STAR_INDEX {
    label 'threaded'
    container { image('star') }

    input:
    path fasta, stageAs: 'genome/*'
    path gtf, stageAs: 'annotation/*'
    env 'TXINFER_SOURCE'

    output:
    path 'star_index', emit: index
    path 'star_index/run.json', emit: record

    script:
    """
    splicing-index ${quoted(fasta)} ${flagged('--gtf', gtf)} -o star_index \\
        --threads ${task.cpus} --star-args=${quoted(task.ext.args ?: '')}
    """

    stub:
    """
    mkdir star_index
    touch star_index/SA star_index/run.json
    """
}
