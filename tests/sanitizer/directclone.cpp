// QProcess starts a child with a clone() that shares memory. The thread sanitizer takes that for a fork, and then stops
// checking the parent. This takes the call past it.

extern "C" {

int __clone(int (*start)(void*), void* stack, int flags, void* argument, ...);

int clone(int (*start)(void*), void* stack, int flags, void* argument, void* parentId, void* storage, void* childId)
{
    return __clone(start, stack, flags, argument, parentId, storage, childId);
}
}
