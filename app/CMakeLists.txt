file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(keycleave-cli ${cli_sources})
target_link_libraries(keycleave-cli PRIVATE keycleave_core CLI11::CLI11)
keycleave_precompile(keycleave-cli
    <QObject> <CLI/CLI.hpp> <absl/container/flat_hash_map.h> <expected> <flat_map> <future> <thread>)

if(KEYCLEAVE_WINDOW)
    add_executable(keycleave window/main.cpp)
    target_link_libraries(keycleave PRIVATE keycleave_ui)
endif()
