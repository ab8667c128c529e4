# Threads share out the tasks of a series of phases, each of which waits for the one before.
#
# A thread claims a task only once it may start, so none waits for another that is asleep.

cdef enum:
    # About as long as it takes to wake a thread. A longer wait suggests that the thread waited
    # for has no core, and so should have this one.
    SPINS = 1000


cdef struct Gate:
    PyThread_type_lock lock  # held, but for the moment of waking its thread
    int64_t is_asleep


cdef class Phases:
    """Tasks numbered on through the phases, for at most as many threads as a phase has tasks."""

    cdef int64_t n_parts, n_tasks, n_claimed, n_done, n_threads
    cdef Gate* gates

    def __cinit__(self, Py_ssize_t n_phases, Py_ssize_t n_parts):
        self.gates = <Gate*>PyMem_Calloc(n_parts, sizeof(Gate))
        if self.gates == NULL:
            raise MemoryError
        self.n_parts, self.n_tasks = n_parts, n_phases * n_parts
        for i in range(n_parts):
            self.gates[i].lock = PyThread_allocate_lock()
            if self.gates[i].lock == NULL:
                raise MemoryError
            PyThread_acquire_lock(self.gates[i].lock, WAIT_LOCK)

    def __dealloc__(self):
        for i in range(self.n_parts):
            if self.gates[i].lock != NULL:
                PyThread_free_lock(self.gates[i].lock)
        PyMem_Free(self.gates)

    cdef Gate* join(self) except NULL:
        """A thread's own gate."""
        cdef int64_t thread = atomic_add(&self.n_threads, 1)
        if thread >= self.n_parts:
            raise RuntimeError("There are more threads than parts.")
        return self.gates + thread

    cdef inline bint is_ready(self, int64_t task) noexcept nogil:
        return atomic_read(&self.n_done) >= task - task % self.n_parts

    cdef int64_t claim(self, Gate* gate) noexcept nogil:
        """The next task, once it may start, or -1 if there is none."""
        cdef int64_t task, spins = 0
        while (task := atomic_read(&self.n_claimed)) < self.n_tasks:
            if self.is_ready(task):
                if atomic_replace(&self.n_claimed, task, task + 1):
                    return task
            elif spins < SPINS:
                spins += 1
                cpu_pause()
            else:
                atomic_replace(&gate.is_asleep, 0, 1)
                # If another thread clears the flag, it also releases the lock.
                if not (self.is_ready(task) and atomic_replace(&gate.is_asleep, 1, 0)):
                    PyThread_acquire_lock(gate.lock, WAIT_LOCK)
                spins = 0
        return -1

    cdef void finish(self) noexcept nogil:
        cdef Py_ssize_t i
        if (atomic_add(&self.n_done, 1) + 1) % self.n_parts == 0:
            for i in range(self.n_parts):
                if atomic_replace(&self.gates[i].is_asleep, 1, 0):
                    PyThread_release_lock(self.gates[i].lock)
