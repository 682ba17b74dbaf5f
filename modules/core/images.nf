include { image ; readsImageFiles } from './task'

// Before any work, since the last image may be needed only after hours. A registry is taken on trust.
// Every run ends in `tables`.
def requireImages(names) {
    def engine = params.registry ? null : workflow.containerEngine
    def missing = (['tables'] + names).unique().findAll { name ->
        readsImageFiles()
            ? engine && !file(image(name), glob: false).exists()
            : engine in ['docker', 'podman'] && [engine, 'image', 'inspect', '--format', '{{.Id}}', image(name)].execute().waitFor()
    }
    if (missing) {
        def command = "containers/build ${readsImageFiles() ? '--sif' : "--engine ${engine}"} ${missing.join(' ')}"
        error("${engine} finds no ${image(missing.first())}. In the txinfer folder, run `${command}`, or give ${readsImageFiles() ? '--images' : '--registry'}.")
    }
}

// Each of these would otherwise be ignored, or fail only once a job has waited its turn.
def refuseMisplacedImages() {
    def onBatch = 'awsbatch' in workflow.profile.tokenize(',')
    if (params.images && (params.registry || !readsImageFiles())) {
        error('--images needs -profile apptainer or -profile singularity, and no --registry.')
    }
    if (params.registry && !workflow.containerEngine && !onBatch) {
        error('--registry needs one of the profiles docker, podman, apptainer, singularity and awsbatch.')
    }
    if (onBatch && !params.registry) {
        error('AWS Batch needs --registry, to which `containers/build --push` has sent the images.')
    }
}
