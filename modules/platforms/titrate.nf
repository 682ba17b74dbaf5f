include { image } from '../core/task'

process PLATFORMS_TITRATE {
    tag "${method} ${repeat}"
    label 'light'
    container { image('platforms') }

    input:
    tuple val(repeat), val(method)
    path matched
    val options
    env 'TXINFER_SOURCE'

    output:
    path '*.json', emit: result

    script:
    """
    platforms-titrate ${matched} ${repeat} ${method} -o ${repeat}-${method}.json ${options}
    """

    stub:
    """
    touch ${repeat}-${method}.json
    """
}
