file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
add_library(keycleave_ui STATIC ${sources})
set_target_properties(keycleave_ui PROPERTIES AUTOMOC ON)
target_link_libraries(keycleave_ui PUBLIC keycleave_core Qt6::Concurrent Qt6::Widgets QCustomPlotQt6::QCustomPlotQt6)
keycleave_precompile(keycleave_ui
    <QtWidgets> <QtConcurrentRun> <absl/container/flat_hash_map.h> <absl/container/flat_hash_set.h> <expected>
    <deque> <future> <span> <thread>)
