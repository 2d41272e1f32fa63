#pragma once

#include <QObject>

namespace kc::ui {

// From a worker: runs `call` on the receiver's thread, unless the receiver is gone by then. The worker's Job must be
// a member of the receiver, so that it has ended before the receiver does.
template <typename Call>
void deliver(QObject* receiver, Call call)
{
    QMetaObject::invokeMethod(receiver, std::move(call), Qt::QueuedConnection);
}

} // namespace kc::ui
